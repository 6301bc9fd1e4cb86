-- The view rank_stability over some datasets and measures: a list of names each, or null for all.
create or replace macro rank_stability_over(some_datasets, some_measures) as table
with ranks as (
    select
        experiment,
        dataset,
        measure,
        method,
        rank,
        is_best,
        count(*) over (partition by experiment, dataset, measure) + 1 as past_last,
    from measure_values
    inner join measure_definitions using (experiment, measure)
    where is_among(dataset, some_datasets)
        and is_among(measure, some_measures)
        and (in_contests or some_measures is not null)
),

held as (
    select experiment, count(*) as all_rankings, sum(past_last) as all_past_last,
    from (select distinct experiment, dataset, measure, past_last, from ranks)
    group by experiment
)

select
    experiment,
    method,
    count(*) as rankings,
    all_rankings - count(*) as missed,
    mean_of(rank) as mean_rank,
    sqrt(variance_of(rank)) as sd_rank,
    min(rank) as best_rank,
    quantile_cont(rank, 0.25) as lower_quartile,
    median(rank) as median_rank,
    quantile_cont(rank, 0.75) as upper_quartile,
    max(rank) as worst_rank,
    count(*) filter (where is_best) as firsts,
    rank() over (
        partition by experiment order by sum(rank) + all_past_last - sum(past_last)
    ) as position,
    optimistic,
from ranks
inner join held using (experiment)
inner join experiment_flags() using (experiment)
group by experiment, method, all_rankings, all_past_last, optimistic
