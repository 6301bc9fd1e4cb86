-- Inputs: overall_vectors, experiments
-- Signed-rank tests across the datasets, corrected over the pairs of one measure.
insert into stored_overall_pairs
with tested as materialized (
    select
        experiment,
        measure,
        py_wilcoxon_pairs(
            list(scores order by method), 'signed_rank', strict_correction(correction)
        ) as tests,
    from overall_vectors
    inner join experiments using (experiment)
    where measure in $measures
    group by experiment, measure, correction
),

per_method as (
    select experiment, measure, generate_subscripts(tests, 1) as place, unnest(tests) as own,
    from tested
)

select
    experiment,
    measure,
    place,
    method,
    mean_value,
    mean_score,
    own.least_p,
    py_unpacked(own.p_unadjusted),
    py_unpacked(own.p_adjusted),
    py_unpacked(own.worse),
from per_method
inner join overall_vectors using (experiment, measure, place)
