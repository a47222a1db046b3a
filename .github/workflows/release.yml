name: Test and release

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Put the runner's conda on PATH
        run: echo "$CONDA/condabin" >> "$GITHUB_PATH"
      - run: .ci/run

  # HACS installs the zip of the newest full release, so each version of the manifest needs one.
  release:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: release
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - name: Publish the manifest's version, unless it has a release
        run: |
          version=$(jq -r .version custom_components/h2auth/manifest.json)
          if gh release view "v$version" > /dev/null 2>&1; then
            exit 0
          fi
          scripts/package --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          awk -v heading="## $version" '/^## / { on = ($0 == heading); next } on' CHANGELOG.md > notes.md
          gh release create "v$version" dist/h2auth.zip \
            --target "$GITHUB_SHA" --title "H2Auth $version" --notes-file notes.md
