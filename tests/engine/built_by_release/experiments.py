from optreport import dataset, experiment, table


def half(x):
    return x / 2


def double(x):
    return 2 * x


@dataset(seed=range(6))
def data(seed):
    return {"x": seed + 0.1}


@experiment(method=[half, double], note=["=1+1", "two\nlines"])
def runs(data, method, note):
    for step in range(2):
        yield {"step": step, "loss": method(data["x"]) + step}


@table
def best(runs):
    return runs.groupby("method").loss.min()


@experiment(scale=range(12))
def final(best, scale):
    return {"total": scale * best.loss.sum()}
