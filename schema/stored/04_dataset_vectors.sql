-- Inputs: packed_errors
-- The errors that every test reads: where methods differ on a project by noise, they are equal.
create or replace temp table vectors as
with merged as materialized (
    select
        experiment,
        dataset,
        max(projects) as projects,
        list(method order by method) as methods,
        py_without_noise(list(ae order by method)) as ae,
        py_without_noise(list(mre order by method)) as mre,
        py_without_noise(list(mer order by method)) as mer,
        py_without_noise(list(bre order by method)) as bre,
        py_without_noise(list(ibre order by method)) as ibre,
    from packed_errors
    group by experiment, dataset
)

select
    experiment,
    dataset,
    projects,
    unnest(methods) as method,
    unnest(ae) as ae,
    unnest(mre) as mre,
    unnest(mer) as mer,
    unnest(bre) as bre,
    unnest(ibre) as ibre,
from merged
