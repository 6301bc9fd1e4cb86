-- One row per dataset, method, repeat and project: how far the estimate was off.
--
-- ae: Absolute error, in the unit of effort.
-- mre: Absolute error over the actual effort.
-- mer: Absolute error over the estimate; infinite if that is not positive.
-- bre: Absolute error over the smaller of the two; infinite if the estimate is not positive.
-- ibre: Absolute error over the larger of the two.
select
    experiment,
    dataset,
    method,
    repeat,
    project,
    fold,
    actual,
    predicted,
    absolute_error(actual, predicted) as ae,
    ae / actual as mre,
    case when predicted > 0 then ae / predicted else 'inf'::double end as mer,
    greatest(mre, mer) as bre,
    ae / greatest(actual, predicted) as ibre,
    label,
    optimistic,
from estimates
