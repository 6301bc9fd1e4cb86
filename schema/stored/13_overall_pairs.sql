-- Inputs: overall_vectors
-- Signed-rank tests across the datasets, with Holm's correction over each measure's pairs.
insert into stored_overall_pairs
with tested as materialized (
    select experiment, measure, methods, py_wilcoxon_pairs(scores, 'signed_rank', true) as tests,
    from overall_vectors
)

select
    experiment,
    measure,
    unnest(firsts(methods)),
    unnest(seconds(methods)),
    unnest(tests.p_unadjusted),
    unnest(tests.p_adjusted),
    unnest(tests.worse),
from tested
