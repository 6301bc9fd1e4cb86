-- One row per dataset and finished method: each measure, computed per repeat and then averaged.
--
-- n: How many projects were estimated in each repeat.
-- nonpositive: How many estimates, over all repeats, are zero or negative.
-- repeats: How many times the validation was repeated.
with guessed as (
    select experiment, dataset, repeat, mae as guessing_mae, sd as guessing_sd,
    from stored_guessing
),

per_repeat as (
    select
        experiment,
        dataset,
        method,
        count(*) as n,
        {aggregates},
        count(*) filter (where predicted <= 0) as nonpositive,
        any_value(optimistic) as optimistic,
    from errors
    inner join experiments using (experiment)
    left join guessed using (experiment, dataset, repeat)
    group by experiment, dataset, method, repeat
),

averaged as (
    select
        experiment,
        dataset,
        method,
        max(n) as n,
        {averages},
        sum(nonpositive)::bigint as nonpositive,
        count(*) as repeats,
        any_value(optimistic) as optimistic,
    from per_repeat
    group by experiment, dataset, method
)

select
    experiment,
    dataset,
    method,
    n,
    {columns},
    nonpositive,
    repeats,
    kind <> 'candidate' as contestant,
    optimistic,
from averaged
inner join methods using (experiment, method)
