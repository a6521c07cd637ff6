# Builds the paper in the working directory. The Snakefile that `optreport new` writes includes this one.

from optreport.documents.paper import load_paper
from optreport.documents.workflow import Workflow

build = Workflow(workflow, config, load_paper)
paper_files = build.targets


include: "rules/steps.smk"
