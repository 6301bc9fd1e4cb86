-- The view rank_stability over some datasets and measures: a list of names each, or null for all.
create or replace macro rankings_over(some_datasets, some_measures) as table
select
    experiment,
    method,
    rank,
    is_best,
    count(*) over (partition by experiment, dataset, measure) + 1 as past_last,
    -- One row stands for each ranking, so that they can be counted.
    method = min(method) over (partition by experiment, dataset, measure) as is_one,
from measure_values
inner join measure_definitions using (experiment, measure)
where is_among(dataset, some_datasets)
    and is_among(measure, some_measures)
    and (in_contests or some_measures is not null);

create or replace macro rank_stability_over(some_datasets, some_measures) as table
select
    experiment,
    method,
    count(*) as rankings,
    (sum(count_if(is_one)) over (partition by experiment) - count(*))::bigint as missed,
    mean_of(rank) as mean_rank,
    sqrt(variance_of(rank)) as sd_rank,
    min(rank) as best_rank,
    quantile_cont(rank, 0.25) as lower_quartile,
    median(rank) as median_rank,
    quantile_cont(rank, 0.75) as upper_quartile,
    max(rank) as worst_rank,
    count(*) filter (where is_best) as firsts,
    -- Each ranking that it entered counts for how far ahead of last place it came.
    rank() over (partition by experiment order by sum(past_last - rank) desc) as position,
    optimistic,
from rankings_over(some_datasets, some_measures)
inner join experiment_flags() using (experiment)
group by experiment, method, optimistic;
