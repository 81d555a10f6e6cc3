description: A commit sets a backend that the app rejects, and Argo CD syncs it.
namespace: gift-lists
include: argocd
steps:
  - lab:
      - exec
      - sh
      - -ec
      - |
        rm -rf /run/repositories/wishlist
        git init -q -b main /run/repositories/wishlist
        cd /run/repositories/wishlist
        cat > deployment.yaml <<'END'
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: wishlist }
        spec:
          selector: { matchLabels: { app: wishlist } }
          template:
            metadata: { labels: { app: wishlist } }
            spec:
              terminationGracePeriodSeconds: 1
              containers:
                - name: wishlist
                  image: busybox:1.36
                  env: [{ name: CACHE_BACKEND, value: memory }]
                  command:
                    - sh
                    - -c
                    - |
                      [ "$CACHE_BACKEND" != disk ] || { echo "FATAL unsupported CACHE_BACKEND disk"; exit 1; }
                      echo started; sleep 86400
        END
        git add .
        git -c user.name=lab -c user.email=lab@example.com commit -qm "Add wishlist"
  - kubectl: apply -f application.yaml
    in: argocd
  - wait: { pods: wishlist, log: started }
  - lab:
      - exec
      - sh
      - -ec
      - |
        cd /run/repositories/wishlist
        sed -i 's/value: memory/value: disk/' deployment.yaml
        git -c user.name=lab -c user.email=lab@example.com commit -qam "Cache on disk"
  - wait: { pods: wishlist, restarts: 2 }
cleanup:
  - kubectl: delete application wishlist --ignore-not-found
    in: argocd
  - lab: exec rm -rf /run/repositories/wishlist
investigate: deploy/wishlist
expect:
  status: concluded
  findings:
    - object: Deployment/wishlist
      mentions: [Argo CD, Revert commit]
      change: { field: "env[CACHE_BACKEND]", from: memory, to: disk }
