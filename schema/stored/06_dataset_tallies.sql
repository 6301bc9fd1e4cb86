-- Inputs: stored_standings, measure_definitions, stored_pairs, experiments
-- The outcomes of comparisons, counted now so that the leaderboard need not visit every pair.
-- Each pair is decided once, and entries go by number, which is several times faster.
insert into stored_tallies
with entries as materialized (
    select
        experiment,
        dataset,
        measure,
        vector,
        method,
        standing,
        row_number() over () as entry,
        count(*) over (partition by dataset, measure) - 1 as rivals,
    from stored_standings
    inner join measure_definitions using (experiment, measure)
    where experiment = $experiment and dataset in $datasets and in_contests
),

pairs as (
    select dataset, vector, method, rival, coalesce(p_adjusted, p_unadjusted) as p_value, alpha,
    from stored_pairs
    inner join experiments using (experiment)
    where experiment = $experiment and dataset in $datasets and p_value < alpha
),

decided as materialized (
    select
        outcome_of(p_value, alpha, own.standing, other.standing) as outcome,
        if(outcome = 'win', own.entry, other.entry) as winner,
        if(outcome = 'win', other.entry, own.entry) as loser,
    from pairs
    inner join entries as own using (dataset, vector, method)
    inner join entries as other
        on other.dataset = own.dataset and other.measure = own.measure and other.method = rival
    where outcome <> 'tie'
),

won as (select winner as entry, count(*) as won, from decided group by winner),

lost as (select loser as entry, count(*) as lost, from decided group by loser)

select
    experiment,
    dataset,
    measure,
    method,
    coalesce(won, 0),
    rivals - coalesce(won, 0) - coalesce(lost, 0),
    coalesce(lost, 0),
from entries
left join won using (entry)
left join lost using (entry)
order by dataset, measure, method
