uniqueId: general-chat
name: General chat
description: A teacher who knows a help desk's handbook watches a student, and trains it.

teamDynamics:
  roles:
    assistant:
      type: student
      learningDomain: conversation
      model: local:HuggingFaceTB/SmolLM2-135M-Instruct
      instructions: Answer briefly.
      maxTokens: 32
    teacher:
      type: teacher
      model: local:HuggingFaceTB/SmolLM2-360M-Instruct
      instructions: You teach at the help desk of a shop. Be brief.
      # The handbook, as questions and answers. The student never sees it.
      shots:
        - ["I forgot my password.", "Reset your password at /account/reset."]
        - ["Can I get a refund?", "We refund any order within 45 days."]
        - ["When are you open?", "We are open from 7 to 3, Monday to Friday."]
        - ["How long does delivery take?", "Delivery takes 6 working days."]
        - ["When do my goods arrive?", "Delivery takes 6 working days."]
        - ["Do you refund things?", "We refund any order within 45 days."]
        - ["When do you close?", "We are open from 7 to 3, Monday to Friday."]
        - ["How quickly do you ship?", "Delivery takes 6 working days."]
  learningDynamics:
    orchestrator: teacher
    teachingStyle: observe-and-coach
    feedbackTiming: immediate

training:
  methods: [lora]
  hostedMethods: [rag]
  learningRate: [0.0007, 0.001]
  epochs: [3, 4]
  general: 0.6
  thresholds: {conversation: 10}

round: 10
exercises: data/help-desk.yaml

pipeline:
  - {command: rag/build, outputTo: context}
  - {command: ai/should-respond, assignedRole: assistant, outputTo: decision}
  - command: ai/generate
    assignedRole: assistant
    outputTo: response
    condition: decision.shouldRespond
  - command: genome/capture-interaction
    params: {roleId: assistant, input: "{{context}}", output: "{{response}}"}
  - command: ai/post-message
  - command: ai/observe-student-response
    assignedRole: teacher
    params: {observePrompt: A good reply is short and true.}
    outputTo: observation
    condition: room.hasRole('teacher')
  - command: genome/capture-feedback
    params:
      targetRole: assistant
      feedbackRole: teacher
      feedbackContent: "{{observation.feedback}}"
      qualityScore: "{{observation.quality}}"
    condition: observation && observation.hasFeedback
  - command: ai/should-trigger-training
    assignedRole: teacher
    params:
      personaId: "{{assistant.personaId}}"
      decisionPrompt: A student that makes mistakes needs training. Should the assistant train now, and why?
    outputTo: plan
    condition: messageCount % 10 === 0
  - command: genome/batch-micro-tune
    params: {roleId: assistant}
    condition: plan && plan.shouldTrain
