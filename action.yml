name: mcpassay
description: Check that an MCP server follows the specification.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: >-
      The command that starts the server. Quotes group words; nothing is expanded. Alone, the server
      is tested over stdio; with `url`, it is started, tested there and stopped.
    default: ""
  url:
    description: The server's HTTP endpoint.
    default: ""
  baseline:
    description: A file of known failures.
    default: ""
  fail-on:
    description: What fails the step (fail, warn or untested).
    default: fail
  args:
    description: More options for `mcpassay check`, split like `command`.
    default: ""
  working-directory:
    description: Where the check runs.
    default: "."
  reports:
    description: The folder for report.json, .xml, .sarif, .html and .md.
    default: mcpassay-reports
  binary:
    description: An mcpassay program to use instead of building one.
    default: ""

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 wrong usage, 3 could not test.
    value: ${{ steps.check.outputs.exit-code }}
  reports:
    description: The absolute path of the reports' folder.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel as variables, so none of them is ever read as shell code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
