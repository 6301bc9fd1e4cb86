-- One row per dataset, finished method and repeat: each measure.
--
-- n: How many projects were estimated.
-- nonpositive: How many estimates are zero or negative.
-- repeats: How many times the validation was repeated.
with guessed as (
    select experiment, dataset, repeat, mae as guessing_mae, sd as guessing_sd,
    from stored_guessing
),

measured as (
    select
        experiment,
        dataset,
        method,
        repeat,
        count(*) as n,
        {aggregates},
        count(*) filter (where predicted <= 0) as nonpositive,
        any_value(optimistic) as optimistic,
    from errors
    inner join experiments using (experiment)
    left join guessed using (experiment, dataset, repeat)
    group by experiment, dataset, method, repeat
)

select
    experiment,
    dataset,
    method,
    repeat,
    n,
    {columns},
    nonpositive,
    count(*) over (partition by experiment, dataset, method) as repeats,
    kind <> 'candidate' as contestant,
    optimistic,
from measured
inner join methods using (experiment, method)
