"""The evidence for a language guess. Logged guesses rest on it, so a change is a new edition.

A word in several lists tells those languages from the rest, and not from each other.
"""

WORDS = {
    "en": """
        a about after against all also an and any are as at away bad be because been before being
        better between big both build but buses by can cannot cars cheap children city closed cost
        costs could cut cuts do does down during each end enough every expensive far few find fix
        food for free from get gets go good had has have he health help her high his home homes
        house houses how i if in into is it its keep lack late leave less lists local long low made
        make makes many me more most much must near need needs never new no nobody not now of off
        often old on once one only or other our out over pay people plan poor price prices public
        reduce rent rents rise road roads run safe school schools she shops should since small so
        some still stop street streets such summer take than that the their them then there these
        they this those through time to too town traffic trains under until up us use very was
        waste water we were what when where which while who why will with without would you your
    """,
    "pt": """
        a à agora água ainda além algum alguns ano anos antes ao aos apenas após aqui as às assim
        até autocarro autocarros bairro bairros bem cada calçada caro casa casas chuva cidade
        cidades coisa com comboio comboios comida como contra creche creches
        crianças custo da dar das de dela dele
        deles demais dentro depois desde desemprego deve devem dia dias diminuir dinheiro do dois
        dos duas durante e é ela elas ele eles em enquanto entre escola escolas essa esse esta está
        estão este eu falta faltam fazer faz fica ficam foi fora foram governo ha há
        hoje idosos isso
        isto já jovens lixo lojas maior mais mas me melhor melhorar menos mês meses mesmo meu minha
        moradores muita muitas muito muitos na nada nao não nas nem nenhum ninguém no noite nos nós
        nossa nosso nova novo num numa nunca o onde ônibus os ou outra outras outro outros pagar
        para pela pelas pelo pelos pessoas plano pode podem por porque pouco poucos pra precisa
        primeiro qual quando quanto que quem reduzir renda rendas rua ruas são saúde se seis sem
        semana sempre ser será seu seus só sobre sua suas também tem têm tempo ter toda todas todo
        todos trânsito três tudo um uma umas uns vai vez voce você
    """,
    "es": """
        a agua ahora al algo algunos allí alquiler alquileres antes año años aquí así aunque barrio
        barrios basura bien cada calle calles caro casa casas ciudad ciudades comida como cómo con
        contra cual cuando dar de debe deben del demasiado dentro desde después día días dinero
        donde dos durante e el él ella ellos en entre es esa escuela escuelas ese eso esta está
        están este esto falta faltan fue gobierno hace hacer han hasta hay hoy jóvenes la las le les
        lo los más mayor mayores me mejor mejorar menos mes meses mi mientras mismo mucha muchas
        mucho muchos muy nada nadie ni no noche nos nuestra nuestro nueva nuevo nunca o otra otro
        otros pagar para pero personas plan poco pocos por porque puede pueden que qué quien reducir
        salud se seis semana ser será si siempre sin sobre solo son su sus también tiempo tiene
        tienen toda todas todo todos tráfico tres un una unas unos va vez vivienda y ya
    """,
    "fr": """
        a à au aussi aux avec beaucoup bien ce ces cette chaque comme comment contre d dans de des
        deux du eau elle en entre est et être faire fait il ils je l la le les leur mais manque me
        moins ne nos nous on ont ou où par pas peu peut plan plus pour pourquoi public qu que qui
        sans se ses son sont sur tous tout très trop un une ville villes vous y
    """,
    "de": """
        als am an auch auf aus bei bis das dem den der des die durch ein eine einen einer es für
        gibt hat ich im in ist kann kein keine mehr mit nach nicht noch nur oder sehr sich sie sind
        so stadt über um und viele vom von vor was werden wie wir wird zu zum zur
    """,
    "it": """
        a acqua ai al alla alle anche casa che chi ci città come con da dal dalla degli dei del
        della delle di e è gli ha hanno i il in la le lo ma manca molto nei nel nella non o ogni per
        perché più poco quando questa questo se sempre senza si solo sono su sul sulla tempo troppo
        tutti un una uno
    """,
}

LOANWORDS = "app apps delivery fake internet marketing news online phishing shopping software wifi"

# For a word in no list: spellings that only some of the languages have. The first match counts.
SPELLINGS = (
    ("pt", r"[ãõ]|ç[aouõã]|[aeiou][nl]h[aeiouã]|ge(?:m|ns)$|eir[oa]s?$|ém$|[aiu]c(?:ao|oes)$"),
    ("pt", r"[áíé]ve(?:l|is)$|[áéêôó]\w{1,2}i[oa]s?$|\w\w[aé]is$|\w\wdade$"),
    ("es", r"ñ|[cs]i[oó]n$|ciones$|\w\wdad$|mientos?$|ajes?$|í[a]s?$"),
    ("de", r"[äöüß]|sch|\w\wung(?:en)?$"),
    ("it", r"zion[ei]$|\w\wtà$|gli"),
    ("fr", r"[èùœî]|eaux?$|eux$|ées?$"),
    ("pt fr", r"[êôç]"),
    ("pt es", r"[áíóú]"),
    ("pt es fr", r"é"),
    ("en de", r"[kw]|th|sh|ght|ee|oo[^pr]|\w\w(?:ings?|ed|ness)$|[^aeiou]y$"),
    ("en fr de", r"[bcdfghptx]s?$|[lmr]s$|tions?$|ph|y|\w\wages?$"),
    ("en fr de it", r"bb|dd|ff|gg|mm|nn|pp|tt|zz|^s[cpt]"),
    ("es", r"(?:[^qg]ue|ie)\w+[aeo]s?$"),
    ("pt it", r"ss\w*[ao]s?$"),
    ("en es fr de it", r"ll|n$"),
    ("pt", r"\w\w\w[aeio]m$(?<!blem)(?<!stem)(?<!gram)(?<!dom)|\w\w(?:ou|eu|iu)$"),
)
