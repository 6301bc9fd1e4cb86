-- Inputs: stored_standings, measure_definitions, stored_pairs, experiments
-- The outcomes of comparisons, counted now so that the leaderboard need not visit every pair.
insert into stored_tallies
with entries as materialized (
    select
        experiment,
        dataset,
        measure,
        vector,
        method,
        place,
        standing,
        -- Numbers join and group several times faster than names.
        row_number() over (order by dataset, measure, place) as entry,
        count(*) over (partition by dataset, measure) - 1 as rivals,
    from stored_standings
    inner join measure_definitions using (experiment, measure)
    where experiment = $experiment and dataset in $datasets and in_contests
),

pairs as (
    select
        entry,
        standing,
        alpha,
        direction,
        entry + generate_subscripts(worse, 1) as rival_entry,
        unnest(coalesce(p_adjusted, p_unadjusted)) as p_value,
        unnest(worse) as worse,
    from stored_pairs
    inner join entries using (experiment, dataset, vector, place)
    inner join experiments using (experiment)
    where experiment = $experiment and dataset in $datasets
),

decided as (
    select
        outcome_of(p_value, alpha, worse, pairs.standing, rival.standing, direction) as outcome,
        if(outcome = 'win', pairs.entry, rival_entry) as winner,
        if(outcome = 'win', rival_entry, pairs.entry) as loser,
    from pairs
    inner join entries as rival on rival.entry = rival_entry
    where p_value < alpha and outcome <> 'tie'
),

counted as materialized (
    select winner, loser, count(*) as contests,
    from decided
    group by grouping sets (winner, loser)
)

select
    experiment,
    dataset,
    measure,
    method,
    coalesce(won.contests, 0),
    rivals - coalesce(won.contests, 0) - coalesce(lost.contests, 0),
    coalesce(lost.contests, 0),
from entries
left join counted as won on won.winner = entry
left join counted as lost on lost.loser = entry
order by dataset, measure, method
