# Builds report/report.pdf and the studies in the config. docs/rebuilds.md says what reruns, and why.

import re
import sys
from pathlib import Path

from snakemake.utils import available_cpu_count

# A checkout runs its own source, whatever is installed.
if Path(workflow.basedir, "src").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir, "src")))

from optreport.paths import CONFIG, ROOT, TEMPLATES
from optreport.pipeline.build import Build, one_line_errors
from optreport.pipeline.config import check_kernel_rows, load_config, pick, unpublished_settings
from optreport.pipeline.layout import curves, figures, files_of, outputs_under, study_files, tables
from optreport.pipeline.provenance import provenance, rule_graph
from optreport.pipeline.studies import StudyPlan

build = Build()
with one_line_errors():
    settings = load_config(config)
targets = []


include: "workflow/rules/job.smk"


if settings.build_report:

    include: "workflow/rules/datasets.smk"
    include: "workflow/rules/regression.smk"
    include: "workflow/rules/classification.smk"
    include: "workflow/rules/replication.smk"
    include: "workflow/rules/polynomial.smk"
    include: "workflow/rules/kernel_svm.smk"
    include: "workflow/rules/report.smk"


if settings.studies:

    include: "workflow/rules/study.smk"


# More jobs at once than there are processors would only slow the build.
if (workflow.resource_settings.cores or 0) > available_cpu_count():
    workflow.register_resource("_cores", available_cpu_count())

# On a cluster node, run the jobs directly: a further srun and Snakemake for each costs more than the job.
if workflow.remote_exec:
    workflow.localrules(*(rule.name for rule in workflow.rules))


onstart:
    build.start(workflow.dag.needrun_jobs())


rule all:
    default_target: True
    input:
        targets,
