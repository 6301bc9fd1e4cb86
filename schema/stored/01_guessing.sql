-- Inputs: datasets, splits, projects, experiments
-- Random guessing, for each repeat of the given datasets.
insert into stored_guessing
with donated as (
    select
        datasets.experiment,
        datasets.dataset,
        list(actual order by projects.dataset, project) as donated,
    from datasets
    inner join projects
        on projects.experiment = datasets.experiment and list_contains(donors, projects.dataset)
    where datasets.experiment = $experiment and datasets.dataset in $datasets
    group by datasets.experiment, datasets.dataset
),

repeats as (
    select
        experiment,
        dataset,
        repeat,
        list(project order by project) filter (where fold is not null) as tested,
        list(actual order by project) as efforts,
        list(coalesce(fold, 0) order by project) as folds,
        list(position order by project) as positions,
        list(coalesce(train_to, 0) order by project) as ends,
    from splits
    inner join projects using (experiment, dataset, project)
    where experiment = $experiment and dataset in $datasets
    group by experiment, dataset, repeat
    having count(fold) > 0
),

-- Repeats that differ only in the learners' seeds share one baseline.
guessed as materialized (
    select
        experiment,
        dataset,
        tested,
        list(repeat order by repeat) as alike,
        py_guessing(
            efforts, folds, positions, ends, any_value(donated), self_guess, seed, min(repeat)
        ) as found,
    from repeats
    inner join experiments using (experiment)
    left join donated using (experiment, dataset)
    group by experiment, dataset, tested, efforts, folds, positions, ends, self_guess, seed
)

select
    experiment,
    dataset,
    unnest(alike),
    found.mae,
    found.sd,
    found.mae_5pct,
    tested,
    found.project_errors,
from guessed
