-- Inputs: overall_vectors, experiments
-- The control against each rival across the datasets, corrected over the rivals of one measure.
insert into stored_overall_control_tests
with tested as materialized (
    select
        own.experiment,
        own.measure,
        own.datasets,
        list(rival.method order by rival.method) as rivals,
        py_paired_tests(
            list(own.scores),
            list(rival.scores order by rival.method),
            'signed_rank',
            strict_correction(correction),
            alpha
        ) as tests,
    from overall_vectors as own
    inner join experiments on experiments.experiment = own.experiment
    inner join overall_vectors as rival
        on rival.measure = own.measure and rival.method <> own.method
    where own.method = $control
    group by own.experiment, own.measure, own.datasets, correction, alpha
)

select experiment, measure, unnest(rivals), datasets, unnest(tests),
from tested
