name: Helix verify
description: Judges a pull request by its tests, with no model and no key, and puts the verdict on it.

inputs:
  base:
    description: The revision that the change started from. Check out with fetch-depth 0.
    default: ${{ github.event.pull_request.base.sha }}
  workspace:
    description: The folder to judge.
    default: .
  test:
    description: The test command. By default it is detected at the base.
  options:
    description: More options for helix verify, one on each line, such as --may-change=TestAdd.
  token:
    description: The token that comments on the pull request. If it is empty, the verdict goes only to the job's summary.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Build Helix
      shell: bash
      run: |
        GOTOOLCHAIN=auto CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/helix" ./cmd/helix
        # Ubuntu restricts user namespaces, which the full sandbox needs.
        sudo -n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true

    - name: Verify
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        WORKSPACE: ${{ inputs.workspace }}
        TEST: ${{ inputs.test }}
        OPTIONS: ${{ inputs.options }}
      run: |
        options=(--workspace "$WORKSPACE" --base "$BASE" --markdown "$RUNNER_TEMP/helix-verdict.md")
        if [ -n "$TEST" ]; then options+=(--test "$TEST"); fi
        while read -r option; do
          if [ -n "$option" ]; then options+=("$option"); fi
        done <<< "$OPTIONS"
        rm -f "$RUNNER_TEMP/helix-verdict.md"
        # What the tests print must not pass for commands to the runner.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        "$RUNNER_TEMP/helix" verify "${options[@]}"

    - name: Show the verdict
      if: ${{ !cancelled() }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL: ${{ github.event.pull_request.number }}
      run: |
        verdict="$RUNNER_TEMP/helix-verdict.md"
        [ -s "$verdict" ] || exit 0
        cat "$verdict" >> "$GITHUB_STEP_SUMMARY"
        if [ -z "$GH_TOKEN" ] || [ -z "$PULL" ]; then exit 0; fi
        mark='<!-- helix verify -->'
        printf '\n%s\n' "$mark" >> "$verdict"
        comment() {
          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$PULL/comments" \
            --jq ".[] | select(.user.type == \"Bot\" and (.body | contains(\"$mark\"))) | .id" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$verdict"
          else
            gh api --silent "$issues/$PULL/comments" --field "body=@$verdict"
          fi
        }
        comment || echo "::notice::The token cannot comment, as on a pull request from a fork. The verdict is in the job's summary."
