-- One row per problem and group: the Borda winner of the best cluster or, where no candidate beat
-- guessing, the one with the lowest MAE.
with finalists as (
    select experiment, dataset, method_set, method,
    from stored_clusters
    where cluster = 1
)

select dataset, method_set, method, true as reasonable,
from borda_count('finalists')
where position = 1
union all
select dataset, method_set, first(method order by significant(mae), method), false as reasonable,
from screened
inner join measures using (experiment, dataset, method)
group by dataset, method_set
having not bool_or(reasonable)
