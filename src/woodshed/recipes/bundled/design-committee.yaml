uniqueId: design-committee
name: Design committee
description: A designer writes CSS, and learns from two critics who see only the screenshots.

teamDynamics:
  roles:
    designer:
      type: student
      learningDomain: css
      model: local:HuggingFaceTB/SmolLM2-135M-Instruct
      instructions: You write CSS.
      # These show the form of a reply and some variety. They say nothing of backgrounds.
      shots:
        - ["Style the text of a florist card.", "color: white;"]
        - ["Style the text of a garage card.", "color: teal;"]
        - ["Style the text of a toy shop card.", "color: black;"]
        - ["Style the text of a diner card.", "color: orange;"]
      maxTokens: 10
      exam:
        - command: browser/legibility
          params:
            <<: &card
              html: >-
                <style>body { margin: 16px; font-family: sans-serif; background: {{exercise.background}} }</style>
                <main><h2>{{exercise.heading}}</h2><p>{{exercise.body}}</p></main>
              selector: main
              width: 256
              height: 256
            css: "{{reply.code}}"
    heading-critic:
      type: teacher
      model: local:HuggingFaceTB/SmolVLM-256M-Instruct
      instructions: You review web designs, and care most about the heading.
    body-critic:
      type: teacher
      model: local:HuggingFaceTB/SmolVLM-256M-Instruct
      instructions: You review web designs, and care most about the body text.
  decisionMaking: consensus

training:
  methods: [lora]
  thresholds: {css: 4}

round: 16
exercises: data/cards.yaml

pipeline:
  - command: ai/generate
    assignedRole: designer
    params: {candidates: 6, temperature: 0.8}
    outputTo: drafts
  - command: browser/screenshot
    params: {<<: *card, drafts: "{{drafts.candidates}}"}
    outputTo: pages
  - command: ai/committee-vote
    params:
      shots: "{{pages.shots}}"
      words: {heading-critic: "{{exercise.heading}}", body-critic: "{{exercise.body}}"}
    outputTo: vote
  - command: browser/audit-votes
    params: {ballots: "{{vote.ballots}}"}
  - command: genome/capture-interaction
    params: {roleId: designer, output: "{{vote.best}}", rejected: "{{vote.worst}}"}
    condition: vote.decided
  - command: genome/capture-feedback
    params: {targetRole: designer, feedbackRole: heading-critic, feedbackContent: "{{vote}}", qualityScore: 1}
    condition: vote.decided
  - command: genome/batch-micro-tune
    params: {roleId: designer, learningRate: 0.001, epochs: 4}
    condition: messageCount % 16 === 0
