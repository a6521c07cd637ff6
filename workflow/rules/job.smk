wildcard_constraints:
    seed=r"\d+",
    block=r"\d+",


# Every other rule inherits this one, and adds a stamp and named inputs and outputs.
rule job:
    log:
        "results/logs/job.log",
    conda:
        ROOT / "environment.yml"
    params:
        arguments=lambda wildcards, input, output: build.arguments(wildcards, input, output),
    shell:
        '"$OPTREPORT_PYTHON" -P -m {params.arguments:q} >{log:q} 2>&1'
