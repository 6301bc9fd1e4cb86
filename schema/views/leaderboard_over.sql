-- The view leaderboard over some datasets and measures: a list of names each, or null for all.
create or replace macro tallies_over(some_datasets, some_measures) as table
select
    experiment,
    dataset,
    method,
    sum(wins) as won,
    sum(ties) as tied,
    sum(losses) as lost,
    count(*) as own_entries,
    -- An absent method would have met every one of these entries once.
    sum(count(*)) over (partition by experiment, dataset) as entries,
from stored_tallies
where is_among(dataset, some_datasets) and is_among(measure, some_measures)
group by experiment, dataset, method;

create or replace macro contests_over(some_datasets, some_measures) as table
select experiment, sum(own_entries) as all_entries, count(distinct dataset) as all_datasets,
from tallies_over(some_datasets, some_measures)
group by experiment;

create or replace macro pending_over(some_datasets) as table
select
    experiment,
    count(distinct dataset) filter (where status = 'pending' or part is null) as datasets_pending,
from cell_status
left join (from stored_signatures where part = 'dataset') using (experiment, dataset)
where is_among(dataset, some_datasets)
group by experiment;

create or replace macro leaderboard_over(some_datasets, some_measures) as table
select
    experiment,
    method,
    coalesce(sum(won), 0)::bigint as wins,
    coalesce(sum(tied), 0)::bigint as ties,
    coalesce(sum(lost), 0)::bigint as losses,
    rank() over (
        partition by experiment
        -- Losses plus missed, but for all_entries, which is the same for every method.
        order by coalesce(sum(lost - entries), 0), coalesce(sum(won), 0) desc
    ) as position,
    wins - losses as wins_minus_losses,
    (all_entries - coalesce(sum(entries), 0))::bigint as missed,
    count(dataset) as datasets,
    all_datasets - count(dataset) as datasets_missed,
    optimistic,
    datasets_pending,
from methods
left join tallies_over(some_datasets, some_measures) using (experiment, method)
inner join contests_over(some_datasets, some_measures) using (experiment)
inner join pending_over(some_datasets) using (experiment)
inner join experiment_flags() using (experiment)
where kind <> 'candidate'
group by experiment, method, all_entries, all_datasets, optimistic, datasets_pending;
