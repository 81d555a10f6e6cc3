apiVersion: v2
name: lookout
description: A read-only SRE agent that investigates Kubernetes alerts
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
keywords: [sre, alertmanager, incidents]
