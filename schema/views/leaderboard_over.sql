-- The view leaderboard over some datasets and measures: a list of names each, or null for all.
create or replace macro leaderboard_over(some_datasets, some_measures) as table
with tallies as (
    select experiment, dataset, method, wins, ties, losses,
    from stored_tallies
    where is_among(dataset, some_datasets) and is_among(measure, some_measures)
),

totals as (
    select
        experiment,
        dataset,
        method,
        sum(wins) as wins,
        sum(ties) as ties,
        sum(losses) as losses,
        -- An absent method would have met every one of these entries once.
        sum(count(*)) over (partition by experiment, dataset) as entries,
    from tallies
    group by experiment, dataset, method
),

entered as (
    select
        experiment,
        method,
        coalesce(sum(wins), 0)::bigint as wins,
        coalesce(sum(ties), 0)::bigint as ties,
        coalesce(sum(losses), 0)::bigint as losses,
        coalesce(sum(entries), 0) as entries,
        count(dataset) as datasets,
    from methods
    left join totals using (experiment, method)
    where kind <> 'candidate'
    group by experiment, method
),

held as (
    select experiment, count(*) as all_entries, count(distinct dataset) as all_datasets,
    from tallies
    group by experiment
),

ranked as (
    select experiment, dataset,
    from stored_signatures
    where part = 'dataset'
),

pending as (
    select experiment, count(distinct dataset) as datasets_pending,
    from cell_status
    left join ranked using (experiment, dataset)
    where is_among(dataset, some_datasets) and (status = 'pending' or ranked.dataset is null)
    group by experiment
)

select
    experiment,
    method,
    wins,
    ties,
    losses,
    rank() over (
        partition by experiment order by losses + all_entries - entries, wins desc
    ) as position,
    wins - losses as wins_minus_losses,
    (all_entries - entries)::bigint as missed,
    datasets,
    all_datasets - datasets as datasets_missed,
    optimistic,
    coalesce(datasets_pending, 0) as datasets_pending,
from entered
inner join held using (experiment)
left join pending using (experiment)
inner join experiment_flags() using (experiment)
