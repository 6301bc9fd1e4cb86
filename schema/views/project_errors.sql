-- One row per dataset, method and project: its errors averaged over the repeats and rounded to ten
-- significant digits, or to fewer if they are tiny beside the effort. Every test works on these.
select
    experiment,
    dataset,
    method,
    project,
    any_value(actual) as actual,
    significant(beyond_noise(mean_error(ae), any_value(actual))) as ae,
    significant(beyond_noise(mean_error(mre), 1)) as mre,
    significant(beyond_noise(mean_error(mer), 1)) as mer,
    significant(beyond_noise(mean_error(bre), 1)) as bre,
    significant(beyond_noise(mean_error(ibre), 1)) as ibre,
    any_value(optimistic) as optimistic,
from errors
group by experiment, dataset, method, project
