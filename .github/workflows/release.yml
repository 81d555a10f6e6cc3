name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions: {}

concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  REGISTRY: ${{ vars.IMAGE_REGISTRY }}
  REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
  IMAGE: ${{ vars.IMAGE_REGISTRY }}/${{ vars.IMAGE_REPOSITORY }}

jobs:
  # The only job that runs dependencies' code on the runner, so it holds no token that can write.
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - name: Check the repository variables
        run: |
          if [[ -z $REGISTRY || -z $REPOSITORY ]]; then
            echo "::error::Set the repository variables IMAGE_REGISTRY and IMAGE_REPOSITORY. See CONTRIBUTING.md."
            exit 1
          fi
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci --ignore-scripts
      - run: node scripts/check-version.mjs "$GITHUB_REF_NAME"
      - run: npm test
      - run: npm run lint
      - run: npm run typecheck
      - run: mkdir release && npm pack --pack-destination release
      - name: Package the chart, pointing at the released image
        run: |
          yq -i '.image.repository = strenv(IMAGE)' charts/lookout/values.yaml
          helm lint charts/lookout
          helm package charts/lookout --destination release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
          if-no-files-found: error

  image:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
    outputs:
      reference: ${{ steps.push.outputs.reference }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Try the image with a read-only root
        run: |
          docker buildx build --load --tag lookout:trial .
          docker run --rm --read-only --cap-drop ALL --network none lookout:trial demo
          docker run --rm --read-only --workdir /app --entrypoint node lookout:trial -e 'require("libsql")'
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.IMAGE_REGISTRY }}
          username: ${{ vars.REGISTRY_USERNAME || github.actor }}
          password: ${{ vars.REGISTRY_USERNAME == '' && github.token || secrets.REGISTRY_PASSWORD }}
      - name: Push the image
        id: push
        run: |
          tag=$IMAGE:${GITHUB_REF_NAME#v}
          docker buildx build --push --platform linux/amd64,linux/arm64 --tag "$tag" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --metadata-file "$RUNNER_TEMP/image.json" .
          digest=$(jq -er '."containerimage.digest"' "$RUNNER_TEMP/image.json")
          echo "reference=$tag@$digest" >> "$GITHUB_OUTPUT"

  release:
    needs: image
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - name: Publish the files with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          REFERENCE: ${{ needs.image.outputs.reference }}
        run: |
          echo "$REFERENCE" > image.txt
          sha256sum -- *.tgz image.txt > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --notes "Image: $REFERENCE" \
            --prerelease=${{ contains(github.ref_name, '-') }} ./*.tgz image.txt SHA256SUMS
