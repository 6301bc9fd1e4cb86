-- Inputs: vectors, experiments
-- Wilcoxon tests of all pairs of a dataset's contestants under one of the contests' error vectors.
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
    group by experiment, dataset, projects, test, correction
),

per_method as (
    select * exclude tests, generate_subscripts(tests, 1) as place, unnest(tests) as own,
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
