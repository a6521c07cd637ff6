# Builds report/report.pdf and the studies in the config. docs/rebuilds.md says what reruns, and why.

import sys
from pathlib import Path

# A checkout runs its own source, whatever is installed.
if Path(workflow.basedir, "src").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir, "src")))

from optreport.built_in import load_built_in
from optreport.documents.workflow import Workflow

build = Workflow(workflow, config, load_built_in)


include: "workflow/rules/steps.smk"


rule all:
    default_target: True
    input:
        build.targets,
