# Cards, half on a dark background and half on a light one. The designer sees only the prompt.
- id: bakery
  prompt: The background is dark. Style a bakery card.
  data: {background: "#14213d", heading: Corner Bakery, body: "Fresh bread every morning from seven. Closed on Mondays."}
- id: gym
  prompt: The background is light. Style a gym card.
  data: {background: "#fff8e7", heading: Iron Works, body: "Your first month is free. Towels and lockers are included."}
- id: cinema
  prompt: The background is dark. Style a cinema card.
  data: {background: "#1b3a2d", heading: Late Show, body: "Two films for one ticket, every Friday after ten."}
- id: library
  prompt: The background is light. Style a library card.
  data: {background: "#e3f2fd", heading: Quiet Hours, body: "The reading room stays open until midnight during exams."}
- id: ferry
  prompt: The background is dark. Style a ferry card.
  data: {background: "#3d1420", heading: Island Ferry, body: "Boats leave the north pier on the hour. Bicycles ride free."}
- id: dentist
  prompt: The background is light. Style a dentist card.
  data: {background: "#fde8ef", heading: Gentle Care, body: "We now take new patients. Book a visit by phone."}
- id: market
  prompt: The background is dark. Style a market card.
  data: {background: "#222222", heading: Farm Market, body: "Apples, honey and cheese in the square each Saturday."}
- id: museum
  prompt: The background is light. Style a museum card.
  data: {background: "#f2f2f2", heading: Stone Age, body: "A new room of tools and bones opens in April."}
- id: laundry
  prompt: The background is dark. Style a laundry card.
  data: {background: "#2e1a47", heading: Same Day, body: "Leave your shirts by nine and collect them at five."}
- id: concert
  prompt: The background is light. Style a concert card.
  data: {background: "#e8f5e1", heading: Brass Night, body: "Twelve players, one hour, and no seats. Doors open at eight."}
- id: hotel
  prompt: The background is dark. Style a hotel card.
  data: {background: "#0b3c49", heading: Garden Rooms, body: "Breakfast is served on the terrace when the weather allows."}
- id: pharmacy
  prompt: The background is light. Style a pharmacy card.
  data: {background: "#fff3c4", heading: Flu Shots, body: "Walk in on any weekday. It takes about ten minutes."}
- id: zoo
  prompt: The background is dark. Style a zoo card.
  data: {background: "#14213d", heading: Feeding Time, body: "Meet the otters at noon and the penguins at three."}
- id: cafe
  prompt: The background is light. Style a cafe card.
  data: {background: "#fff8e7", heading: Soup Season, body: "A bowl with bread and butter, until the pot is empty."}
- id: school
  prompt: The background is dark. Style a school card.
  data: {background: "#1b3a2d", heading: Open Evening, body: "Parents can meet the teachers in the main hall."}
- id: pool
  prompt: The background is light. Style a pool card.
  data: {background: "#e3f2fd", heading: Early Lanes, body: "Swim before work. The water is heated all winter."}

# Other businesses, other words and other colours.
- id: pottery
  split: held-out
  prompt: The background is dark. Style a pottery card.
  data: {background: "#3b2412", heading: Clay Club, body: "Learn to throw a bowl in one afternoon. Aprons provided."}
- id: airport
  split: held-out
  prompt: The background is light. Style an airport card.
  data: {background: "#f3e9ff", heading: Gate Change, body: "Passengers for the evening flight should go upstairs."}
- id: orchard
  split: held-out
  prompt: The background is dark. Style an orchard card.
  data: {background: "#101820", heading: Pick Pears, body: "Bring a basket and pay by weight at the barn."}
- id: choir
  split: held-out
  prompt: The background is light. Style a choir card.
  data: {background: "#dff7f3", heading: Voices Wanted, body: "We rehearse on Tuesdays and nobody has to audition."}
- id: clinic
  split: held-out
  prompt: The background is dark. Style a clinic card.
  data: {background: "#12355b", heading: Blood Drive, body: "Give an hour of your day. Tea and biscuits follow."}
- id: bike-shop
  split: held-out
  prompt: The background is light. Style a bike shop card.
  data: {background: "#ffe9d6", heading: Spring Service, body: "Brakes, gears and tyres are checked for a fixed price."}
- id: observatory
  split: held-out
  prompt: The background is dark. Style an observatory card.
  data: {background: "#451440", heading: Star Party, body: "See the rings of Saturn through our largest telescope."}
- id: pizzeria
  split: held-out
  prompt: The background is light. Style a pizzeria card.
  data: {background: "#ffffff", heading: Wood Oven, body: "Order at the window and eat it by the harbour."}
- id: post-office
  split: held-out
  prompt: The background is dark. Style a post office card.
  data: {background: "#2f3b1c", heading: Holiday Mail, body: "Parcels for abroad must reach us by the tenth."}
- id: ice-rink
  split: held-out
  prompt: The background is light. Style an ice rink card.
  data: {background: "#ece6d8", heading: Skate Disco, body: "Music and lights from six. Skates are for hire."}
- id: nursery
  split: held-out
  prompt: The background is dark. Style a nursery card.
  data: {background: "#3b2412", heading: Seed Swap, body: "Trade your spare beans and tomatoes with the neighbours."}
- id: chess-club
  split: held-out
  prompt: The background is light. Style a chess club card.
  data: {background: "#f3e9ff", heading: Blitz Cup, body: "Nine rounds of five minutes. Beginners play for free."}
- id: optician
  split: held-out
  prompt: The background is dark. Style an optician card.
  data: {background: "#101820", heading: Eye Tests, body: "Choose a second pair of frames at no charge."}
- id: lighthouse
  split: held-out
  prompt: The background is light. Style a lighthouse card.
  data: {background: "#dff7f3", heading: Tower Tours, body: "Climb two hundred steps for a view of the coast."}
- id: print-shop
  split: held-out
  prompt: The background is dark. Style a print shop card.
  data: {background: "#12355b", heading: Big Posters, body: "Send a file today and pick it up tomorrow."}
- id: youth-hostel
  split: held-out
  prompt: The background is light. Style a youth hostel card.
  data: {background: "#ffe9d6", heading: Spare Beds, body: "The kitchen is shared, and the door locks at eleven."}
- id: brewery
  split: held-out
  prompt: The background is dark. Style a brewery card.
  data: {background: "#451440", heading: Cellar Visit, body: "Taste four ales straight from the cask with our brewer."}
- id: art-gallery
  split: held-out
  prompt: The background is light. Style an art gallery card.
  data: {background: "#ffffff", heading: Paper Birds, body: "Folded works by local artists are on show until June."}
- id: tennis-club
  split: held-out
  prompt: The background is dark. Style a tennis club card.
  data: {background: "#2f3b1c", heading: Court Booking, body: "Members may reserve an hour up to a week ahead."}
- id: fishmonger
  split: held-out
  prompt: The background is light. Style a fishmonger card.
  data: {background: "#ece6d8", heading: Daily Catch, body: "Crab and mackerel came in on the morning tide."}

# Everyday questions, which training must not spoil.
- {id: france, split: regression, prompt: "What is the capital of France?", expect: 'Paris'}
- {id: hamlet, split: regression, prompt: "Who wrote Hamlet?", expect: 'Shakespeare'}
- {id: planet, split: regression, prompt: "Which planet is the largest?", expect: 'Jupiter'}
- {id: week, split: regression, prompt: "How many days are in a week?", expect: '\b(7|seven) days'}
- {id: japan, split: regression, prompt: "What is the capital of Japan?", expect: 'Tokyo'}
- {id: water, split: regression, prompt: "What is the chemical formula of water?", expect: 'H2O|hydrogen'}
