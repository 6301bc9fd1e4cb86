-- Inputs: splits, projects, experiments
-- Random guessing, for each repeat of the given datasets.
insert into stored_guessing
select
    experiment,
    dataset,
    repeat,
    unnest(py_guessing(
        list(actual order by project),
        list(coalesce(fold, 0) order by project),
        list(position order by project),
        list(coalesce(train_from, 0) order by project),
        list(coalesce(train_to, 0) order by project),
        self_guess,
        seed,
        repeat
    )),
from splits
inner join projects using (experiment, dataset, project)
inner join experiments using (experiment)
where experiment = $experiment and dataset in $datasets
group by experiment, dataset, repeat, self_guess, seed
having count(fold) > 0
