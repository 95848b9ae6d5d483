uniqueId: code-review
name: Code review
description: A developer, a reviewer and a tester learn together, scored by tests and planted bugs.

teamDynamics:
  coordinationPattern: hierarchical
  decisionMaking: teacher-led
  learningDynamics: {orchestrator: lead, feedbackTiming: immediate}
  roles:
    developer:
      type: student
      learningDomain: coding
      model: &small local:HuggingFaceTB/SmolLM2-135M-Instruct
      instructions: Answer briefly.
      maxTokens: 40
      prompt: "Write the Python function `{{exercise.signature}}`, which returns {{exercise.returns}}."
      reference: "{{exercise.solution}}"
      check:
        - command: sandbox/check
          params:
            files: {test.py: "{{reply.code}}\n{{exercise.tests}}\nprint('\\npassed')"}
            run: &tests python3 test.py | grep -qx passed
            seconds: 10
    reviewer:
      type: student
      learningDomain: reviewing
      model: *small
      instructions: Answer briefly.
      maxTokens: 16
      prompt: "Approve or reject? It should return {{exercise.returns}}.\n{{exercise.submitted}}"
      reference: Approve.
      alternatives: ["Reject: it fails the tests."]
      baselines:
        always approve: {"": Approve.}
        approve what holds `return None if`: {"return None if": Approve., "": Reject.}
      check:
        - command: sandbox/check
          params:
            files:
              test.py: "{{exercise.submitted}}\n{{exercise.tests}}\nprint('\\npassed')"
              review.txt: "{{reply}}"
            # The review's first verdict must be that of the tests.
            run: &verdict |
              python3 test.py 2>/dev/null | grep -qx passed && due=approve || due=reject
              grep -oiE 'approve|reject' review.txt | head -1 | grep -qi $due || { echo "The tests say: $due."; exit 1; }
            seconds: 10
    qa:
      type: student
      learningDomain: testing
      model: *small
      instructions: Answer briefly.
      maxTokens: 28
      prompt: "{{exercise.submitted}}\nWrite one assert to test `{{exercise.signature}}`, which should return {{exercise.returns}}."
      reference: "{{exercise.test}}"
      check:
        - command: sandbox/check
          params:
            files:
              right.py: "{{exercise.solution}}\n{{reply.code}}"
              wrong.py: "{{exercise.mutant}}\n{{reply.code}}"
            run: |
              python3 right.py 2>&1 || exit
              ! python3 wrong.py 2>/dev/null || { echo "It misses the planted bug."; exit 1; }
            seconds: 10
    lead:
      type: teacher
      model: local:HuggingFaceTB/SmolLM2-360M-Instruct
      instructions: You lead a team of programmers. Be brief.

training:
  methods: [lora]
  hostedMethods: [rag]
  learningRate: [0.001, 0.0015]
  batchSize: 4
  epochs: [2, 3]
  general: 0.25
  thresholds: {coding: 16, reviewing: 16, testing: 16}

round: 16
exercises: data/functions.yaml

pipeline:
  # The developer writes the function, and the tests run on it.
  - {command: ai/generate, assignedRole: developer, outputTo: work}
  - {command: genome/capture-interaction, assignedRole: developer}
  - {command: ai/post-message, assignedRole: developer}

  # The reviewer reads that function, and QA writes a test for it.
  - {command: team/hand-over, params: {data: {submitted: "{{work.code}}"}}}
  - {command: ai/generate, assignedRole: reviewer}
  - {command: genome/capture-interaction, assignedRole: reviewer}
  - {command: ai/generate, assignedRole: qa}
  - {command: genome/capture-interaction, assignedRole: qa}

  # The lead runs each role's check, and corrects what fails.
  - {command: ai/observe-team-work, assignedRole: lead, outputTo: seen}
  - command: genome/capture-feedback
    params:
      targetRole: developer
      feedbackRole: lead
      feedbackContent: "{{seen.teachingDecisions.developerFeedback}}"
      qualityScore: "{{seen.teachingDecisions.developerCodeQuality}}"
  - command: genome/capture-feedback
    params:
      targetRole: reviewer
      feedbackRole: lead
      feedbackContent: "{{seen.teachingDecisions.peerCoaching}}"
      qualityScore: "{{seen.teachingDecisions.peerReviewQuality}}"
  - command: genome/capture-feedback
    params:
      targetRole: qa
      feedbackRole: lead
      feedbackContent: "{{seen.teachingDecisions.qaFeedback}}"
      qualityScore: "{{seen.teachingDecisions.qaTestQuality}}"

  # The reviewer also reads the right function, or else one with a planted bug.
  - command: ai/generate
    assignedRole: reviewer
    params: {prompt: "Approve or reject? It should return {{exercise.returns}}.\n{{exercise.revised}}"}
    outputTo: review
  - {command: genome/capture-interaction, assignedRole: reviewer}
  - command: sandbox/check
    params:
      files:
        test.py: "{{exercise.revised}}\n{{exercise.tests}}\nprint('\\npassed')"
        review.txt: "{{review}}"
      run: *verdict
    outputTo: verdict
  - command: genome/capture-feedback
    params:
      targetRole: reviewer
      feedbackContent: "{{verdict}}"
      qualityScore: "{{verdict.score}}"
      correction: "{{exercise.secondReview}}"

  - command: genome/multi-agent-learn
    assignedRole: lead
    params:
      decisionPrompt: A student that makes mistakes needs training. Should this one train now, and why?
