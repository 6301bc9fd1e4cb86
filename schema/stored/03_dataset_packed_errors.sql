-- Inputs: project_errors
-- Each cell's errors in project order, so that all cells of a dataset are paired. They are packed
-- once, because handing a list to Python costs far more than handing it bytes.
create temp table if not exists packed_errors (
    experiment varchar, dataset varchar, method varchar, projects bigint,
    ae blob, mre blob, mer blob, bre blob, ibre blob,
);

insert into packed_errors
select
    experiment,
    dataset,
    method,
    count(*) as projects,
    py_packed(list(ae order by project)) as ae,
    py_packed(list(mre order by project)) as mre,
    py_packed(list(mer order by project)) as mer,
    py_packed(list(bre order by project)) as bre,
    py_packed(list(ibre order by project)) as ibre,
from project_errors
where experiment = $experiment and dataset in $datasets and method in $contestants
group by experiment, dataset, method
