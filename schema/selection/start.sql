-- The candidates that beat guessing, and their errors, ready for stored/08_dataset_clusters.sql.
delete from stored_clusters;

create or replace temp table screened as
select experiment, dataset, method_set, method, reasonable,
from reasonability
inner join candidates using (method);

create or replace temp view method_sets as
select experiment, dataset, method_set, method,
from screened
where reasonable;

create or replace temp view vectors as
select experiment, dataset, method, py_packed(list(ae order by project)) as ae,
from project_errors
group by experiment, dataset, method;
