# Snakemake reads this profile by itself.
scheduler: greedy # the default solves an integer programme each round, which costs more than most jobs
max-checksum-file-size: 1GB # so that a touched but unchanged result reruns nothing
rerun-incomplete: true
nolock: true # the workflow takes a lock of its own, which a crash releases
show-failed-logs: true
