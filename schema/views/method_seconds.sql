-- One row per contestant that was computed here: its time, over the datasets that it finished.
--
-- datasets: On how many datasets it has a result.
-- seconds: Its time, with that of the members or candidates that it was built from.
-- own_seconds: The same without them.
-- seconds_per_fold: seconds over the number of folds, in all repeats.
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

costs as (
    select
        parts.fingerprint,
        fsum(seconds) as seconds,
        fsum(seconds) filter (where part = parts.fingerprint) as own_seconds,
    from parts
    inner join results on results.fingerprint = part
    group by parts.fingerprint
),

folds as (
    select experiment, dataset, count(*) as folds,
    from (select distinct experiment, dataset, repeat, fold, from splits where fold is not null)
    group by experiment, dataset
)

select
    experiment,
    method,
    count(*) as datasets,
    fsum(seconds) as seconds,
    fsum(own_seconds) as own_seconds,
    fsum(costs.seconds) / sum(folds) as seconds_per_fold,
    optimistic,
from finished
inner join costs using (fingerprint)
inner join folds using (experiment, dataset)
inner join experiment_flags() using (experiment)
group by experiment, method, optimistic
