-- The candidates that beat guessing, and their errors, ready for stored/clusters.sql.
delete from stored_clusters;

create or replace temp table screened as
select experiment, dataset, pool, method, reasonable,
from reasonability
inner join candidates using (method);

create or replace temp view pools as
select experiment, dataset, pool, method,
from screened
where reasonable;

create or replace temp view vectors as
select experiment, dataset, method, py_packed(list(ae order by project)) as ae,
from project_errors
group by experiment, dataset, method;
