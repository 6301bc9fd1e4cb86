-- The input of the custom measures.
create or replace temp table ordered_errors as
from errors
where experiment = $experiment and dataset in $datasets and method in $methods
order by dataset, method, repeat, project
