-- One row per dataset: its size, columns and source.
--
-- projects: How many projects it has.
-- features: The names of the columns that the methods were given.
-- total_effort: The sum of the actual efforts.
-- min_effort: The smallest effort.
-- median_effort: The median effort.
-- mean_effort: The mean effort.
-- max_effort: The largest effort.
-- sd_effort: The sample standard deviation of effort.
-- target: The name of the effort column.
-- unit: The unit of effort.
-- credit: Whom to cite for the data.
-- origin: Where the data came from.
-- left_out: The columns that were not used, each with the reason.
-- accepted: Leaking or late columns that the study used all the same.
-- assumption: What the validation had to assume about this dataset.
-- synthetic: The projects are made up.
-- restricted: Reports and exports show aggregates only, never projects.
-- position: The dataset's place in the study.
-- texts: The names of the columns of free text that the methods were given.
-- donors: The datasets that it was estimated from; empty if from its own projects.
with efforts as (
    select
        experiment,
        dataset,
        count(*) as projects,
        fsum(actual) as total_effort,
        min(actual) as min_effort,
        median(actual) as median_effort,
        mean_of(actual) as mean_effort,
        max(actual) as max_effort,
        sqrt(variance_of(actual)) as sd_effort,
    from projects
    group by experiment, dataset
)

select
    experiment,
    dataset,
    projects,
    list_transform(datasets.features, lambda feature: struct_extract(feature, 'name')) as features,
    total_effort,
    min_effort,
    median_effort,
    mean_effort,
    max_effort,
    sd_effort,
    target,
    unit,
    credit,
    origin,
    left_out,
    accepted,
    assumption,
    synthetic,
    restricted,
    position,
    optimistic,
    texts,
    donors,
from datasets
inner join efforts using (experiment, dataset)
where not is_donor
