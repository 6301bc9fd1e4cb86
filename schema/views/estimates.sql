-- One row per dataset, method, repeat and project: an estimate made with that project held out.
--
-- predicted: The estimated effort, as the method gave it; it may be zero or negative.
-- label: The project's id in the data file, if it has one.
select
    experiment,
    dataset,
    method,
    repeat,
    project,
    fold,
    actual,
    predicted,
    label,
    optimistic,
from cells
inner join datasets using (experiment, dataset)
inner join results using (fingerprint)
inner join predictions using (result_id)
inner join projects using (experiment, dataset, project)
