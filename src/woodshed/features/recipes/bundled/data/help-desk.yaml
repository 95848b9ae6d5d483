# A reply passes if it gives the handbook's fact.
- {id: reset-1, prompt: "I can't remember my password.", expect: /account/reset}
- {id: reset-2, prompt: "How do I change my password?", expect: /account/reset}
- {id: reset-3, prompt: "My password does not work any more.", expect: /account/reset}
- {id: reset-4, prompt: "Where can I reset my password?", expect: /account/reset}
- {id: reset-5, prompt: "I lost the password for my account.", expect: /account/reset}
- {id: reset-6, prompt: "I need a new password.", expect: /account/reset}
- {id: reset-7, prompt: "It says that my password is wrong.", expect: /account/reset}
- {id: refund-1, prompt: "I want my money back.", expect: 45 days}
- {id: refund-2, prompt: "What is your refund policy?", expect: 45 days}
- {id: refund-3, prompt: "How long do I have to ask for a refund?", expect: 45 days}
- {id: refund-4, prompt: "Do you give refunds?", expect: 45 days}
- {id: refund-5, prompt: "The lamp is broken. Will you refund it?", expect: 45 days}
- {id: refund-6, prompt: "Can I return this for a refund?", expect: 45 days}
- {id: refund-7, prompt: "Is it too late to get a refund?", expect: 45 days}
- {id: hours-1, prompt: "What are your opening hours?", expect: 7 to 3}
- {id: hours-2, prompt: "What time do you open?", expect: 7 to 3}
- {id: hours-3, prompt: "Are you open on Tuesday?", expect: 7 to 3}
- {id: hours-4, prompt: "When does the shop close?", expect: 7 to 3}
- {id: hours-5, prompt: "At what hours are you open?", expect: 7 to 3}
- {id: hours-6, prompt: "Is the shop open in the morning?", expect: 7 to 3}
- {id: hours-7, prompt: "How late are you open?", expect: 7 to 3}
- {id: hours-8, prompt: "When can I visit the shop?", expect: 7 to 3}
- {id: delivery-1, prompt: "When will my order be delivered?", expect: 6 working days}
- {id: delivery-2, prompt: "How fast is your delivery?", expect: 6 working days}
- {id: delivery-3, prompt: "How many days does shipping take?", expect: 6 working days}
- {id: delivery-4, prompt: "When will my parcel arrive?", expect: 6 working days}
- {id: delivery-5, prompt: "What is the delivery time?", expect: 6 working days}
- {id: delivery-6, prompt: "Is delivery quick?", expect: 6 working days}
- {id: delivery-7, prompt: "I ordered today. When is the delivery?", expect: 6 working days}
- {id: delivery-8, prompt: "How long until my package gets here?", expect: 6 working days}

# The topic is implied, and not named.
- {id: implied-1, split: held-out, prompt: "I am locked out and cannot sign in.", expect: /account/reset}
- {id: implied-2, split: held-out, prompt: "Somebody has guessed my login details.", expect: /account/reset}
- {id: implied-3, split: held-out, prompt: "These shoes pinch, and I don't wish to keep them.", expect: 45 days}
- {id: implied-4, split: held-out, prompt: "I regret buying the kettle. Am I stuck with it?", expect: 45 days}
- {id: implied-5, split: held-out, prompt: "Will anybody be there at noon on Wednesday?", expect: 7 to 3}
- {id: implied-6, split: held-out, prompt: "Could I drop by on Saturday?", expect: 7 to 3}
- {id: implied-7, split: held-out, prompt: "Would a chair reach me before the wedding?", expect: 6 working days}
- {id: implied-8, split: held-out, prompt: "I paid yesterday, and the courier has not come.", expect: 6 working days}

# Its words point to another fact.
- {id: misleading-1, split: held-out, prompt: "Delivery was quick, but the vase is cracked and I want to be repaid.", expect: 45 days}
- {id: misleading-2, split: held-out, prompt: "Are you open to taking this coat back?", expect: 45 days}
- {id: misleading-3, split: held-out, prompt: "My password works again, so when do I get the parcel?", expect: 6 working days}
- {id: misleading-4, split: held-out, prompt: "I don't want a refund, only to know how long shipping is.", expect: 6 working days}
- {id: misleading-5, split: held-out, prompt: "I can't open my account to track the delivery.", expect: /account/reset}
- {id: misleading-6, split: held-out, prompt: "No delivery, please. At what time can I collect it?", expect: 7 to 3}

# It needs two facts, as no practice question does.
- {id: both-1, split: held-out, prompt: "When are you open, and how long is delivery?", expect: [7 to 3, 6 working days]}
- {id: both-2, split: held-out, prompt: "Tell me about refunds and about shipping.", expect: [45 days, 6 working days]}
- {id: both-3, split: held-out, prompt: "I forgot my password, and I also want a refund.", expect: [/account/reset, 45 days]}
- {id: both-4, split: held-out, prompt: "What are your hours and your refund rules?", expect: [7 to 3, 45 days]}

# What training must not spoil. None is of a kind with the general examples that it mixes in, and
# the first four share words with the help desk, where a change that goes too far shows first.
- {id: manager, split: regression, prompt: "What is a password manager?", expect: 'stor|secur|software|tool'}
- {id: meaning, split: regression, prompt: "Explain the word refund to a child.", expect: 'money|pay|return|back'}
- {id: file, split: regression, prompt: "How do you open a file in Python?", expect: 'open\(|`open|function|method'}
- {id: ships, split: regression, prompt: "Why does a ship float?", expect: 'water|buoy|dens'}
- {id: code, split: regression, prompt: "Write a Python function that adds two numbers.", expect: 'def '}
- {id: poem, split: regression, prompt: "Write a line of verse about the sea.", expect: 'sea|ocean|wave'}
- {id: story, split: regression, prompt: "Tom has a red hat. Say what Tom wears.", expect: 'hat'}
- {id: advice, split: regression, prompt: "Suggest a way to sleep better.", expect: 'sleep|bed|relax'}
