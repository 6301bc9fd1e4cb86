-- One row per problem and group: the Borda winner of the best cluster or, where no candidate beat
-- guessing, the one with the lowest MAE. A tie goes to the first by name.
with finalists as (
    select experiment, dataset, method_set, method,
    from stored_clusters
    where cluster = 1
)

select dataset, method_set, min(method), true as reasonable,
from borda_count('finalists')
where position = 1
group by dataset, method_set
union all
select dataset, method_set, first(method order by significant(mae), method), false as reasonable,
from screened
inner join measures using (experiment, dataset, method)
group by dataset, method_set
having not bool_or(reasonable)
