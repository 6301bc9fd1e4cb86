from effortdb.runner.parallel.batches import units
from effortdb.runner.parallel.compiling import compile_ahead
from effortdb.runner.plan.build import plan
from effortdb.runner.study.load import read_study


class RecordingPool:
    def __init__(self, workers):
        self.size, self.orders = lambda: workers, []

    def submit(self, function, problem, steps):
        self.orders.append([(step.role, step.module) for step in steps])


def test_workers_set_out_from_different_steps_and_each_covers_all():
    work = list(units(plan(read_study("demo"), None).cells, 4))
    alone, four = RecordingPool(1), RecordingPool(4)
    for pool in (alone, four):
        compile_ahead(pool, work)
    assert alone.orders == []
    assert len({order[0] for order in four.orders}) == 4
    assert four.orders[1] == four.orders[0][::-1]
    assert all(sorted(order) == sorted(set(four.orders[0])) for order in four.orders)
