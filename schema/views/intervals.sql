-- One row per dataset, method, repeat, project and level: the range that the method gave its
-- estimate. Where it had too little to go by, there is no row.
--
-- level: The share of actual efforts that such ranges are meant to hold.
-- predicted: The estimated effort.
-- low: The range's lower end.
-- high: Its upper end.
-- covered: The actual effort lies in the range, ends included.
select
    experiment,
    dataset,
    method,
    repeat,
    project,
    level,
    actual,
    predicted,
    low,
    high,
    significant(actual) between significant(low) and significant(high) as covered,
    optimistic,
from cells
inner join datasets using (experiment, dataset)
inner join results using (fingerprint)
inner join prediction_intervals using (result_id)
inner join predictions using (result_id, repeat, project)
inner join projects using (experiment, dataset, project)
