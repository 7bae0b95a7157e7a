SELECT if(tag_key <> '', NULL, 'empty_tag') AS fault, tag_key FROM cells
