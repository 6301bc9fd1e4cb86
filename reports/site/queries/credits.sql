-- One row per dataset, those that were only trained on included.
select dataset, credit, is_donor from datasets where experiment = $experiment order by is_donor, position
