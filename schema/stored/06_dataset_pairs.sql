-- Inputs: vectors, experiments, measure_definitions
-- Wilcoxon tests of all pairs of a dataset's contestants under one error vector, in one call.
insert into stored_pairs
with tested as materialized (
    select
        experiment,
        dataset,
        projects,
        py_wilcoxon_pairs(list(struct_extract(vectors, $vector) order by method), test, correction)
            as tests,
    from vectors
    inner join experiments using (experiment)
    where $vector in (
        select vector from measure_definitions where experiment = $experiment and in_contests
    )
    group by experiment, dataset, projects, test, correction
),

per_method as (
    select experiment, dataset, projects, generate_subscripts(tests, 1) as place, unnest(tests) as own,
    from tested
)

select
    experiment,
    dataset,
    $vector,
    place,
    projects,
    own.least_p,
    py_unpacked(own.p_unadjusted),
    py_unpacked(own.p_adjusted),
    py_unpacked(own.dominance),
    py_unpacked(own.worse),
from per_method
