-- One row per part of the stored statistics: a digest of everything that it depends on.
with efforts as (
    select experiment, dataset, bit_xor(md5_number(concat(project, ' ', actual))) as efforts,
    from projects
    group by experiment, dataset
),

donated as (
    select experiment, dataset, bit_xor(md5_number(concat(donor, ' ', efforts))) as donated,
    from (select experiment, dataset, unnest(donors) as donor, from datasets)
    inner join efforts as given (experiment, donor, efforts) using (experiment, donor)
    group by experiment, dataset
),

folds as (
    select
        experiment,
        dataset,
        -- Every commit of a run reads this, and md5 takes a second for a few million rows.
        bit_xor(hash(hash(repeat, project, fold, position, train_to))) as folds,
    from splits
    group by experiment, dataset
),

finished as (
    select experiment, dataset, bit_xor(md5_number(concat_ws(' ', method, kind, digest))) as cells,
    from cells
    inner join methods using (experiment, method)
    inner join results using (fingerprint)
    where error is null
    group by experiment, dataset
),

custom as (
    select
        experiment,
        bit_xor(md5_number(concat_ws(' ', measure, better, vector, expression))) as custom,
    from custom_measures
    group by experiment
),

per_dataset as (
    select
        experiment,
        dataset,
        md5(concat_ws(' ', dataset, efforts, donated, folds, seed, self_guess)) as guessing,
        md5(concat_ws(
            ' ', guessing, cells, custom,
            alpha, test, correction, design, strict_pred, direction, experiments.measures, control
        )) as signature,
        rope,
    from datasets
    inner join experiments using (experiment)
    left join efforts using (experiment, dataset)
    left join donated using (experiment, dataset)
    left join folds using (experiment, dataset)
    left join finished using (experiment, dataset)
    left join custom using (experiment)
    where not is_donor
)

select experiment, dataset, 'guessing' as part, guessing as signature,
from per_dataset
union all
select experiment, dataset, 'dataset' as part, signature,
from per_dataset
union all
select experiment, null, 'overall' as part, bit_xor(md5_number(concat(signature, rope)))::varchar,
from per_dataset
group by experiment
