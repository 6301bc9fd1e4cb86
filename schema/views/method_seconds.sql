-- One row per contestant that was computed here: its time, over the datasets that it finished.
-- Inner predictions that were made for ensembles count only for those that choose or weigh by them.
--
-- datasets: On how many datasets it has a result.
-- seconds: Its time, with that of the members or candidates that it was built from.
-- own_seconds: The same without them.
-- seconds_per_fold: What one fold takes; repeats that were only copied do not count as folds.
with recursive finished as (
    select experiment, dataset, method, fingerprint,
    from cell_status
    where status = 'done' and kind not in ('candidate', 'imported')
),

needs as (
    select fingerprint as part, unnest(needs) as needed,
    from results
),

parts (fingerprint, part) as (
    select fingerprint, fingerprint,
    from finished
    union
    select fingerprint, needed,
    from parts
    inner join needs using (part)
),

choosing as (
    select distinct parts.fingerprint, true as uses_inner,
    from parts
    inner join results on results.fingerprint = part
    semi join (from choices where kind = 'member' and fold is not null) using (result_id)
),

timed as (
    select
        parts.fingerprint,
        part,
        case when uses_inner then seconds else seconds - inner_seconds end as seconds,
    from parts
    inner join results on results.fingerprint = part
    left join choosing on choosing.fingerprint = parts.fingerprint
),

fitted as (
    select fingerprint as part, min(fitted_folds) as fitted_folds,
    from cells
    group by fingerprint
),

folds as (
    select experiment, dataset, count(*) as folds,
    from (select distinct experiment, dataset, repeat, fold, from splits where fold is not null)
    group by experiment, dataset
),

costs as (
    select
        experiment,
        method,
        folds,
        fsum(seconds) as total,
        fsum(seconds) filter (where part = finished.fingerprint) as own,
        fsum(seconds * folds / coalesce(fitted_folds, folds)) as without_copying,
    from finished
    inner join folds using (experiment, dataset)
    inner join timed using (fingerprint)
    left join fitted using (part)
    group by experiment, dataset, method, folds
)

select
    experiment,
    method,
    count(*) as datasets,
    fsum(total) as seconds,
    fsum(own) as own_seconds,
    fsum(without_copying) / sum(folds) as seconds_per_fold,
    optimistic,
from costs
inner join experiment_flags() using (experiment)
group by experiment, method, optimistic
