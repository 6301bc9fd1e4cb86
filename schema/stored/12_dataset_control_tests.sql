-- Inputs: vectors, experiments
-- The control against each rival, under one of the error vectors that the contests use.
insert into stored_control_tests
with tested as materialized (
    select
        own.experiment,
        own.dataset,
        own.projects,
        list(rival.method order by rival.method) as rivals,
        py_paired_tests(
            list(struct_extract(own, $vector)),
            list(struct_extract(rival, $vector) order by rival.method),
            test,
            strict_correction(correction),
            alpha
        ) as tests,
    from vectors as own
    inner join experiments on experiments.experiment = own.experiment
    inner join vectors as rival on rival.dataset = own.dataset and rival.method <> own.method
    where own.method = $control
    group by own.experiment, own.dataset, own.projects, test, correction, alpha
)

select experiment, dataset, $vector, unnest(rivals), projects, unnest(tests),
from tested
