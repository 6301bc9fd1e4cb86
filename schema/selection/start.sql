-- The candidates that beat guessing, and their errors, ready for stored/09_dataset_clusters.sql.
delete from stored_clusters;

create or replace temp table screened as
select experiment, dataset, method_set, method, reasonable,
from reasonability
inner join candidates using (method);

create or replace temp view method_sets as
select experiment, dataset, method_set, method,
from screened
where reasonable;

-- Rounded, but with no further care for noise: it can only choose among equally good candidates.
create or replace temp view vectors as
select experiment, dataset, method, py_packed(list(significant(ae) order by project)) as ae,
from errors
group by experiment, dataset, method;
