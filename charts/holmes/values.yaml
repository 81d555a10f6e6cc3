# Values for HolmesGPT's own chart, for use as Lookout's engine. Apply rbac.yaml first. See docs/holmes.md.

createServiceAccount: false
customServiceAccountName: holmes-reader

enableTelemetry: false
sentryDSN: ""
enableAccountsCreate: false

# Change the model, its address and its window. HolmesGPT assumes a very large window for a model it does not know.
modelList:
  local:
    model: openai/qwen
    api_base: http://llm.llm.svc:8080/v1
    api_key: none
    temperature: 0.1
    custom_args:
      max_context_size: 49152

additionalEnvVars:
  - { name: MODEL, value: local }
  # Model calls in one request. The last has no tools.
  - { name: MAX_STEPS, value: "8" }
  # Otherwise it reserves 64,000 tokens for the reply, which may be more than the window.
  - { name: OVERRIDE_MAX_OUTPUT_TOKEN, value: "2048" }
  # No hosted models, and no price list from the internet.
  - { name: ROBUSTA_AI, value: "false" }
  - { name: LITELLM_LOCAL_MODEL_COST_MAP, value: "True" }
  - name: HOLMES_API_KEY
    valueFrom:
      secretKeyRef: { name: holmes-api-key, key: apiKey }

# Each of those that are off here is on by default.
toolsets:
  kubernetes/core: { enabled: true }
  kubernetes/logs: { enabled: true }
  bash: { enabled: false }
  internet: { enabled: false }
  connectivity_check: { enabled: false }
  robusta: { enabled: false }
  skills: { enabled: false }
  core_investigation: { enabled: false }
  prometheus/metrics: { enabled: false }

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
containerSecurityContext:
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
