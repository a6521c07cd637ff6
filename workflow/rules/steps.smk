# A named rule for each step of the plan, from the datasets to the PDF. `snakemake --list-rules` shows them.

import re


wildcard_constraints:
    scope="|".join(map(re.escape, build.scopes)) or "none",
    batch=r"[\w-]+",


for step in build.rules:

    rule:
        name:
            step.name
        input:
            build.inputs(step),
        output:
            # Without `update`, Snakemake would delete the last good result before the job runs.
            [update(file) for file in step.outputs],
            marker=step.marker,
        log:
            step.log,
        localrule: build.is_local(step)
        threads: step.threads
        resources:
            **build.resources(step),
        run:
            build.run(output.marker)
