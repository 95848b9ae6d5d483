uniqueId: design-committee
name: Design committee
description: A designer writes style sheets, and learns from two critics who see only the screenshots.

teamDynamics:
  roles:
    designer:
      type: student
      learningDomain: css
      model: local:HuggingFaceTB/SmolLM2-135M-Instruct
      instructions: You write CSS.
      # These show the form of a style sheet and some variety. They say nothing of backgrounds.
      shots:
        - ["Style a florist card.", "main{padding:4px}h2{color:white;font-size:28px}p{color:pink;font-size:9px}"]
        - ["Style a garage card.", "main{padding:40px}h2{color:teal;font-size:48px}p{color:gray;font-size:24px}"]
        - ["Style a toy shop card.", "main{padding:8px}h2{color:black;font-size:20px}p{color:navy;font-size:16px}"]
        - ["Style a diner card.", "main{padding:16px}h2{color:orange;font-size:32px}p{color:white;font-size:14px}"]
      maxTokens: 44
      baselines:
        white on dark and black on light: {is dark: "color: white", "": "color: black"}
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
  hostedMethods: [rag]
  thresholds: {css: 4}

round: 16
exercises: data/cards.yaml

pipeline:
  - command: ai/generate
    assignedRole: designer
    params: {candidates: 4, temperature: 0.8}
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
