-- One row per dataset and method of the plan, computed or not.
--
-- status: pending, done or failed.
-- error: Why the cell failed.
-- seconds: How long the cell took.
-- computed_at: When it ended, in UTC.
-- traceback: Where it failed.
-- preprocessor: The method's preprocessors, joined by +.
-- learner: The method's learner.
-- parent: The tuned method that a candidate belongs to.
-- fingerprint: A digest of everything that the result depends on.
-- result_id: The key of the tables results, predictions and choices.
-- run_id: The key of the table runs, which holds the provenance.
select
    experiment,
    dataset,
    method,
    case
        when result_id is null then 'pending'
        when error is null then 'done'
        else 'failed'
    end as status,
    error,
    seconds,
    computed_at,
    optimistic,
    traceback,
    kind,
    preprocessor,
    learner,
    parent,
    kind <> 'candidate' as contestant,
    fingerprint,
    result_id,
    run_id,
from cells
inner join datasets using (experiment, dataset)
inner join methods using (experiment, method)
left join results using (fingerprint)
