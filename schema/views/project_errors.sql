-- One row per dataset, method and project: its errors averaged over the repeats and rounded to ten
-- significant digits. Every test and grouping works on these.
select
    experiment,
    dataset,
    method,
    project,
    any_value(actual) as actual,
    significant(mean_error(ae)) as ae,
    significant(mean_error(mre)) as mre,
    significant(mean_error(mer)) as mer,
    significant(mean_error(bre)) as bre,
    significant(mean_error(ibre)) as ibre,
    any_value(optimistic) as optimistic,
from errors
group by experiment, dataset, method, project
